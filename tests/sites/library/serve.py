"""The Django admin over a small library: `serve.py DATABASE PORT PASSWORD`."""

import sys

import django
from django.conf import settings
from django.core.management import call_command

database, port, password = sys.argv[1:]
CONTRIB = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
settings.configure(
    DEBUG=True,
    SECRET_KEY="for tests only",
    ROOT_URLCONF="shelves.urls",
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
    INSTALLED_APPS=[*(f"django.contrib.{name}" for name in CONTRIB), "shelves"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)


def fill():
    from django.contrib.auth.models import Group, User
    from shelves.models import Author, Book

    User.objects.create_superuser("root", password=password)
    Group.objects.create(name="Readers")
    for number in range(1, 13):
        author = Author.objects.create(name=f"Author {number}")
        Book.objects.create(title=f"Volume {number}", author=author, pages=number * 30)


fill()
call_command("runserver", f"127.0.0.1:{port}", use_reloader=False, skip_checks=True)
