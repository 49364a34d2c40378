package dev.flotilla.interpreter;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.MemberStatus;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * Answers every stage's questions about a kind. No method changes its arguments, though one may return an argument as
 * it is. Any of them may throw {@link InterpreterException}, or {@link dev.flotilla.api.NotReadyException} before the
 * configuration has synced; the caller then leaves everything as it is.
 */
public interface Interpreter {
    /** Empty if nobody defines the operation for that kind. */
    Optional<Source> source(Gvk kind, Operation operation);

    /** Empty if the kind has no replicas. */
    Optional<Replicas> replicas(ObjectNode template);

    /** Empty if the kind has no components. */
    List<Component> components(ObjectNode template);

    /** The template with a cluster's share; as it was if the kind cannot be revised. */
    ObjectNode reviseReplicas(ObjectNode template, int replicas);

    /** The object to write over {@code observed}, keeping what the member owns. */
    ObjectNode retain(ObjectNode desired, ObjectNode observed);

    /** The status to bring back from a member's copy: the whole of it unless a rule says otherwise. */
    Optional<ObjectNode> reflectStatus(ObjectNode copy);

    /** The template with its members' statuses folded in; as it was if the kind has no such rule. */
    ObjectNode aggregateStatus(ObjectNode template, List<MemberStatus> members);

    /** A kind with no health rule is judged by its standard conditions, and is healthy if it has none. */
    boolean healthy(ObjectNode copy);

    /** Sorted by apiVersion, kind, namespace and name, without repeats. */
    List<ResourceSelector> dependencies(ObjectNode template);
}
