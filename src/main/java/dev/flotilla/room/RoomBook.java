package dev.flotilla.room;

import dev.flotilla.api.core.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The members' rooms, less the pods that are placed there but that their figures do not show yet. Not thread-safe. */
public final class RoomBook {

    private static final class Account {
        @Nullable
        Room surveyed;

        final Map<Key, List<Demand>> claims = new LinkedHashMap<>();

        /** The surveyed room less the claims, but for the newest; null if it must be worked out again. */
        @Nullable
        Room net;

        final List<Demand> newest = new ArrayList<>();

        Optional<Room> room() {
            if (surveyed == null) {
                newest.clear();
                return Optional.empty();
            }
            Room room = net == null ? surveyed : net;
            var pods = new LinkedHashMap<Need, Long>();
            (net == null ? claims.values().stream().flatMap(List::stream) : newest.stream())
                    .forEach(demand -> pods.merge(demand.need(), demand.pods(), Long::sum));
            for (Map.Entry<Need, Long> alike : pods.entrySet()) {
                room = room.less(new Demand(alike.getValue(), alike.getKey()));
            }
            newest.clear();
            net = room;
            return Optional.of(room);
        }
    }

    private final Map<String, Account> accounts = new HashMap<>();
    private final Map<Key, Set<String>> claimed = new HashMap<>();
    private @Nullable Map<String, Room> rooms;

    /** Sets what a cluster has; null if it tells only totals. Returns whether that is news. */
    public boolean survey(String cluster, @Nullable Room room) {
        Account account = accountOf(cluster);
        if (Objects.equals(account.surveyed, room)) {
            return false;
        }
        account.surveyed = room;
        account.net = null;
        rooms = null;
        return true;
    }

    /** Replaces a binding's claims. Returns whether that may have freed some room. */
    public boolean claim(Key binding, Map<String, List<Demand>> byCluster) {
        var clusters = new HashSet<>(byCluster.keySet());
        clusters.addAll(claimed.getOrDefault(binding, Set.of()));
        claimed.compute(binding, (key, earlier) -> byCluster.isEmpty() ? null : Set.copyOf(byCluster.keySet()));
        boolean freed = false;
        for (String cluster : clusters) {
            Account account = accountOf(cluster);
            List<Demand> after = byCluster.get(cluster);
            List<Demand> before = after == null ? account.claims.remove(binding) : account.claims.put(binding, after);
            if (!Objects.equals(before, after)) {
                rooms = null;
                if (before != null) {
                    account.net = null;
                    freed = true;
                } else if (account.net != null) {
                    account.newest.addAll(Objects.requireNonNull(after));
                }
            }
        }
        return freed;
    }

    /** Of the clusters that tell more than totals. */
    public Map<String, Room> rooms() {
        if (rooms == null) {
            var found = new HashMap<String, Room>();
            accounts.forEach((cluster, account) -> account.room().ifPresent(room -> found.put(cluster, room)));
            rooms = Collections.unmodifiableMap(found);
        }
        return rooms;
    }

    /** The pods that are claimed in all clusters. */
    long pods() {
        return accounts.values().stream()
                .flatMap(account -> account.claims.values().stream())
                .flatMap(List::stream)
                .mapToLong(Demand::pods)
                .sum();
    }

    private Account accountOf(String cluster) {
        return accounts.computeIfAbsent(cluster, ignored -> new Account());
    }
}
