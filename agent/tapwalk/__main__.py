from tapwalk.cli.main import main

main(prog_name="tapwalk")
