package dev.flotilla.render;

import dev.flotilla.api.work.Binding;
import java.util.Optional;

/** A say in whether a binding's Works may be written, for a feature that limits what members are sent. */
public interface RenderGate {
    /** Whether the answer depends on the other Works of the namespace, which must then be written one by one. */
    boolean guards(Binding binding);

    Optional<String> objection(Binding binding);
}
