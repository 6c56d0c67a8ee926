"""Full-text search: the `terms` of a text, their `index` and its `triggers`, and the `hits`."""
