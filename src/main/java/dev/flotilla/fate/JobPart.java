package dev.flotilla.fate;

import java.util.OptionalInt;

/**
 * What one cluster's copy of a Job is to do.
 *
 * @param run how many runs the cluster has had before
 * @param share the completions that it answers for; zero if that is not recorded, or it runs the whole Job
 * @param parallelism empty if that is its share in the binding
 * @param fixed whether a copy that exists must keep its completions
 * @param stopping whether it must run no pods, whatever an override says
 */
public record JobPart(int run, int share, OptionalInt parallelism, boolean fixed, boolean stopping) {}
