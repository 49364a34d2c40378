package dev.flotilla.recovery;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Custody;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** What a member remembers of the hubs that have written to it: one receipt for each registration, in a ConfigMap. */
public record Receipts(List<Receipt> all) {

    public static final Key CONFIG_MAP = new Key("kube-system", "flotilla-hub");
    private static final ResourceType TYPE = ResourceType.namespaced("v1", "ConfigMap", "configmaps");

    /** The registration is a Cluster's UID, and the cluster its name. */
    public record Receipt(String registration, String cluster, String hub, long mark) {}

    /** Empty if the account may not read them: delivery with fewer rights than that goes on, unguarded. */
    public static Receipts in(ApiServer member) {
        try {
            return new Receipts(member.get(TYPE, CONFIG_MAP).stream()
                    .flatMap(found -> Json.strings(found.path("data")).values().stream())
                    .flatMap(text -> parse(text).stream())
                    .toList());
        } catch (ApiException refusal) {
            if (!refusal.forbidden()) {
                throw refusal;
            }
            return new Receipts(List.of());
        }
    }

    private static Optional<Receipt> parse(String text) {
        try {
            return Optional.of(Json.read(Json.parse(text), Receipt.class));
        } catch (RuntimeException edited) {
            return Optional.empty();
        }
    }

    Optional<Receipt> of(Cluster cluster) {
        return all.stream()
                .filter(receipt ->
                        receipt.registration().equals(cluster.metadata().uid()))
                .findFirst();
    }

    /** Those that neither this Cluster nor an earlier one on its hub has left. */
    List<Receipt> foreignTo(Cluster cluster) {
        return all.stream()
                .filter(receipt ->
                        !receipt.registration().equals(cluster.metadata().uid())
                                && !isOfHub(receipt, cluster.custody().hub()))
                .toList();
    }

    /** The ConfigMap's changes that record the Cluster's mark, and drop its hub's earlier registrations. */
    ObjectNode recording(Cluster cluster) {
        Custody custody = cluster.custody();
        ObjectNode data = removing(custody.hub());
        var receipts = new ArrayList<>(
                List.of(new Receipt(cluster.metadata().uid(), cluster.name(), custody.hub(), custody.mark())));
        if (custody.accepted() != null && of(cluster).isEmpty()) {
            // The hub that is replaced finds itself behind, should it come back.
            foreignTo(cluster).stream()
                    .filter(other -> other.cluster().equals(cluster.name()))
                    .forEach(other -> receipts.add(new Receipt(
                            other.registration(),
                            other.cluster(),
                            other.hub(),
                            Math.max(custody.mark(), other.mark() + 1))));
        }
        receipts.forEach(receipt -> data.put(receipt.registration(), Json.text(receipt)));
        return data;
    }

    /** For a member that has left a hub. */
    public static void forget(ApiServer member, String hub) {
        Receipts receipts = in(member);
        ObjectNode data = receipts.removing(hub);
        if (data.isEmpty()) {
            return;
        }
        if (data.size() == receipts.all().size()) {
            member.delete(TYPE, CONFIG_MAP, "");
        } else {
            write(member, data);
        }
    }

    static void write(ApiServer member, ObjectNode data) {
        ObjectNode change = Json.object().set("data", data);
        try {
            member.patch(TYPE, CONFIG_MAP, change);
        } catch (ApiException failure) {
            if (!failure.notFound()) {
                throw failure;
            }
            member.create(TYPE, Json.dropNulls(change).set("metadata", Json.tree(Meta.named(CONFIG_MAP))));
        }
    }

    private ObjectNode removing(String hub) {
        ObjectNode data = Json.object();
        all.stream().filter(receipt -> isOfHub(receipt, hub)).forEach(receipt -> data.putNull(receipt.registration()));
        return data;
    }

    private static boolean isOfHub(Receipt receipt, String hub) {
        return !hub.isEmpty() && receipt.hub().equals(hub);
    }
}
