"""The IRIs, vocabularies and layers of the graph."""
