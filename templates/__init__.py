"""Page templates, languages and regulatory profiles, installed as `reportgen.templates`."""
