from django.contrib import admin
from django.urls import path

from .models import Author, Book


class BookInline(admin.TabularInline):
    model = Book
    extra = 0


admin.site.register(Author, inlines=[BookInline], search_fields=["name"])
admin.site.register(Book, list_display=["title", "author", "pages"], list_filter=["lent"])

urlpatterns = [path("admin/", admin.site.urls)]
