"""`parkmend demo`: the product at work on practice portals, in a temporary folder."""
