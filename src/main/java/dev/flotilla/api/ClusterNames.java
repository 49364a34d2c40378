package dev.flotilla.api;

import java.util.List;

public record ClusterNames(List<String> clusterNames) {}
