"""From raw rows to records: roles, ratings, dates and prices."""
