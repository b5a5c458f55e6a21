from coordlab.cli import main

main()
