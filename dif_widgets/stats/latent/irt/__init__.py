"""The item response engine: `answers` holds the data, `form` lays out the parameters, and `model` fits them."""
