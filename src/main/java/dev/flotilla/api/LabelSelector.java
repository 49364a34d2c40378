package dev.flotilla.api;

import java.util.List;
import java.util.Map;

public record LabelSelector(Map<String, String> matchLabels, List<Requirement> matchExpressions) {}
