"""Markup that the families share, and that follows the page-change switches."""
