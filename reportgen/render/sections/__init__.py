"""What the pages say. Each `<name>_section` module has `blocks(view)`, which may yield none."""
