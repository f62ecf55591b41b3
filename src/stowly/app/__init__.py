"""The command line, the HTTP server and the web page."""
