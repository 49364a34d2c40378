package dev.flotilla.render;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Selecting;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.matching.Precedence;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The hub's policies of one of Flotilla's own kinds, found by the templates that they govern. */
public final class Governors<T extends Selecting> extends Store<T> {
    private final Precedence<T> precedence = new Precedence<>();
    private final Templates templates;
    private final Index<T, Boolean, Key> everyOne = index(policy -> List.of(true));

    public Governors(
            ApiServer hub, InformerRegistry registry, Templates templates, Class<T> shape, ResourceType... twins) {
        super(hub, registry, shape, twins);
        this.templates = templates;
        indexWith(change -> {
            if (change.after() == null) {
                precedence.remove(change.latest().key());
            } else {
                precedence.put(change.latest());
            }
        });
    }

    /** Throws {@link NotReadyException} while a policy that may select it is unknown. */
    public Optional<T> of(Unstructured template) {
        if (!synced()) {
            throw new NotReadyException(typeOf(template.key()).qualifiedName() + " have not been listed yet");
        }
        for (Unreadable odd : unreadable()) {
            if (odd.maySelect(template.id())) {
                throw new NotReadyException(odd.problem());
            }
        }
        return peekFor(template);
    }

    /** As far as the cache knows so far. */
    public Optional<T> peekFor(Unstructured template) {
        return isEmpty()
                ? Optional.empty()
                : precedence.governing(template.id(), template.metadata().labels());
    }

    /** Whether none is cached. It is cheap enough to ask on every event. */
    public boolean isEmpty() {
        return everyOne.count(true) == 0;
    }

    /** Hears of the templates that a new, edited or deleted policy may concern. */
    public void onTemplates(BiConsumer<List<ObjectId>, Lane> listener) {
        onChange(change -> {
            if (!change.statusOnly()) {
                listener.accept(
                        change.versions().stream()
                                .flatMap(this::candidates)
                                .distinct()
                                .toList(),
                        change.lane());
            }
        });
    }

    private Stream<ObjectId> candidates(T policy) {
        return policy.resourceSelectors().stream()
                .flatMap(selector -> templates.candidates(selector, policy.key().namespace()).stream())
                .map(Unstructured::id);
    }
}
