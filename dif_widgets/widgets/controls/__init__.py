"""The widgets from which the steps and the lessons are built. `factory` gives each kind of input its control."""
