"""Open-source admin products as discount portals. Django and Flask load only when one starts."""
