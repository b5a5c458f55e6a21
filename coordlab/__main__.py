from coordlab.cli import run

run()
