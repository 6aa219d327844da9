"""Small documents for the PDF renderer."""

from datetime import UTC, datetime

CREATED = datetime(2026, 3, 31, 6, 30, tzinfo=UTC)


def page(body):
    return f'<!doctype html><html lang="en"><title>Sample</title><body><h1>Heading</h1>{body}'
