"""Steps with side effects: readers, storage, LLM back ends and checks."""
