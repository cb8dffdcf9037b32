"""The wizard and the lessons. `model` is the state, `guides` has the steps, and `views` and `shell` show them."""
