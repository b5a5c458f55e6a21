"""A pilot that costs nothing: agents play a study many times, to find its power and its budget."""
