"""Who answers for a seat that has no person: a compiled learner at once, and any other later."""
