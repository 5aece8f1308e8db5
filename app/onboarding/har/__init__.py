"""HAR files of portals that answer in JSON."""
