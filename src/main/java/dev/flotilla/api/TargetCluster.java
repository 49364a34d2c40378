package dev.flotilla.api;

/** A cluster and its share of the replicas. */
public record TargetCluster(String name, int replicas) {}
