from support.mail import serve  # noqa: F401
