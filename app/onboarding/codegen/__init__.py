"""Playwright codegen scripts, read as syntax trees and never run."""
