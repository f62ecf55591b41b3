from stowly.app.cli import main

main()
