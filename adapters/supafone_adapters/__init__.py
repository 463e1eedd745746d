"""One module per voice runtime. Each imports its vendor only when it is used."""
