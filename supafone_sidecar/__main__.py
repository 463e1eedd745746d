from supafone_sidecar.cli.main import main

main(prog_name="supafone-sidecar")
