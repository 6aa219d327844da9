"""Is this report what it claims?"""
