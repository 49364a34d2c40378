package dev.flotilla.member;

import dev.flotilla.room.Surveys;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the last probe of each member found. Standbys have it too. */
public final class Observations implements Surveys {
    /**
     * For how long a member has been answering without a break.
     *
     * @param first whether that is ever since this process could first reach it
     */
    public record Contact(Instant since, boolean first) {}

    private final Map<String, Observation> latest = new ConcurrentHashMap<>();
    private final Map<String, Contact> hearsay = new ConcurrentHashMap<>();
    private final List<Consumer<String>> probeListeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<String>> contactListeners = new CopyOnWriteArrayList<>();

    /** Empty while the member does not answer. */
    public Optional<Contact> contact(String cluster) {
        return of(cluster)
                .filter(Observation::healthy)
                .map(seen -> new Contact(seen.since(), seen.first()))
                .or(() -> Optional.ofNullable(hearsay.get(cluster)));
    }

    /** Notes what a pull member's Lease tells of it; null while it, or its agent, does not answer. */
    public void hear(String cluster, @Nullable Contact contact) {
        Contact last = contact == null ? hearsay.remove(cluster) : hearsay.put(cluster, contact);
        if (!Objects.equals(last, contact)) {
            contactListeners.forEach(listener -> listener.accept(cluster));
        }
    }

    /** Whether this process has probed the member, and it failed the last time. */
    public boolean isSilent(String cluster) {
        return of(cluster).filter(seen -> !seen.healthy()).isPresent();
    }

    /** Hears of each member that begins or ceases to answer. */
    public void onContactChange(Consumer<String> listener) {
        contactListeners.add(listener);
    }

    Optional<Observation> of(String cluster) {
        return Optional.ofNullable(latest.get(cluster));
    }

    @Override
    public Optional<Survey> surveyOf(String cluster) {
        return of(cluster)
                .flatMap(seen ->
                        Optional.ofNullable(seen.usage()).map(usage -> new Survey(usage.room(), seen.counted())));
    }

    @Override
    public void onProbe(Consumer<String> listener) {
        probeListeners.add(listener);
    }

    void record(String cluster, Observation observation) {
        Observation last = latest.put(cluster, observation);
        probeListeners.forEach(listener -> listener.accept(cluster));
        if (last == null || last.healthy() != observation.healthy()) {
            contactListeners.forEach(listener -> listener.accept(cluster));
        }
    }

    void forget(String cluster) {
        latest.remove(cluster);
    }
}
