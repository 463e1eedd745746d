"""What the five findings about tools and claims share: words, weights, matching and wording."""
