package dev.flotilla.interpreter;

/** The questions that can be asked about a kind. */
public enum Operation {
    REPLICAS("InterpretReplica"),
    COMPONENTS("InterpretComponent"),
    REVISE_REPLICAS("ReviseReplica"),
    RETAIN("Retain"),
    REFLECT_STATUS("InterpretStatus"),
    AGGREGATE_STATUS("AggregateStatus"),
    HEALTH("InterpretHealth"),
    DEPENDENCIES("InterpretDependency");

    private final String wireName;

    Operation(String wireName) {
        this.wireName = wireName;
    }

    /** As webhooks and the {@code interpret} command spell it. */
    public String wireName() {
        return wireName;
    }
}
