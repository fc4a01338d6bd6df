"""Describes the API's JSON for OpenAPI. These classes only document: the tasks' own readers check input."""
