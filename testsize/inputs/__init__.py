"""From a file, a table or arrays to checked columns: `tables/` reads cells, `roles/` and `outcomes/` interpret them."""
