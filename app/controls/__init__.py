"""What several scenes show. A control shows a part of the request, and reports actions."""
