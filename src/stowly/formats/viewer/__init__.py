"""The 3D viewer that the report, the web page and a placing result share, and the documents that it shows."""
