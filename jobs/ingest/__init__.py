"""The one way in: reviews, products and small tables, as people really have them."""
