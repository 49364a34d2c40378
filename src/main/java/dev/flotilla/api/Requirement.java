package dev.flotilla.api;

import java.util.List;

/** One expression of a label, field or node selector. */
public record Requirement(String key, String operator, List<String> values) {}
