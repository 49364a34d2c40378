package dev.flotilla.member;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.enrolment.Revocation;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Request.Verb;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Registers a member in push mode. Every step can be repeated, so a second run finishes an interrupted one. */
public final class Registration {
    public static final Duration USUAL_LIFETIME = Duration.ofDays(7);

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final ApiServer hub;
    private final ApiServer member;
    private final RegistrationRequest request;
    private final RegistrationObjects objects;
    private final Duration lifetime;

    public Registration(ApiServer hub, ApiServer member, RegistrationRequest request) {
        this(hub, member, request, USUAL_LIFETIME);
    }

    /** @param lifetime of each token; zero for tokens that never end */
    public Registration(ApiServer hub, ApiServer member, RegistrationRequest request, Duration lifetime) {
        this.lifetime = lifetime;
        this.hub = hub;
        this.member = member;
        this.request = request;
        objects = new RegistrationObjects(request.name());
    }

    /** Does not wait for the Cluster to be Ready. Returns false if it was registered already, and has been refreshed. */
    public boolean join() throws InterruptedException {
        return join(false);
    }

    /** With {@code rebuilt}, the name may pass to another cluster than the one that had it. */
    public boolean join(boolean rebuilt) throws InterruptedException {
        ObjectNode route = request.accessData();
        String id = RegistrationObjects.idOf(member);
        List<Cluster> registered = registered();
        if (id.equals(RegistrationObjects.idOf(hub))) {
            throw refusal("both kubeconfigs lead to the hub, which cannot be its own member");
        }
        if (objects.account().equals(RegistrationObjects.IMPERSONATOR)) {
            throw refusal("that name is reserved");
        }
        registered.forEach(other -> objection(other, id, rebuilt).ifPresent(why -> {
            throw refusal(why);
        }));
        boolean fresh =
                registered.stream().noneMatch(other -> other.metadata().name().equals(request.name()));
        // The hub judges the Cluster before the member is touched.
        hub.send(clusterWrite(id, fresh).with("dryRun", "All"));

        ensureNamespace(member);
        put(member, RegistrationObjects.ROLE, objects.roleObject());
        put(member, RegistrationObjects.ROLE_BINDING, objects.roleBindingObject());
        ObjectNode access = hubSecret(objects.hubSecret(), tokenData(objects.account()));
        access.withObjectProperty("data").setAll(route);
        List<ObjectNode> secrets = List.of(
                access, hubSecret(objects.hubImpersonatorSecret(), tokenData(RegistrationObjects.IMPERSONATOR)));

        // Before the mode changes, or an agent could change it back.
        new Revocation(hub).revokeAll(request.name());

        // The Secrets come first, or the Cluster's first probe would fail. They can name their owner only afterwards.
        ensureNamespace(hub);
        if (fresh) {
            secrets.forEach(secret -> put(hub, Kinds.SECRET, secret));
        }
        Meta cluster =
                Json.read(hub.send(clusterWrite(id, fresh)), Cluster.class).metadata();
        for (ObjectNode secret : secrets) {
            secret.withObjectProperty("metadata")
                    .putArray("ownerReferences")
                    .add(Json.tree(Meta.Owner.controller(Kinds.CLUSTER.gvk(), cluster)));
            put(hub, Kinds.SECRET, secret);
        }
        return fresh;
    }

    private List<Cluster> registered() {
        try {
            return hub.list(Kinds.CLUSTER, "").stream()
                    .map(object -> Json.read(object, Cluster.class))
                    .toList();
        } catch (ApiException failure) {
            throw failure.notFound()
                    ? refusal("the hub does not serve Clusters; run `flotilla serve` against it first")
                    : failure;
        }
    }

    private Optional<String> objection(Cluster other, String id, boolean rebuilt) {
        String name = other.metadata().name();
        ClusterSpec spec = other.spec();
        if (!name.equals(request.name())) {
            if (RegistrationObjects.idOf(other).equals(id)) {
                return Optional.of("this cluster is registered already, as " + name);
            }
            return Stream.of(spec.secretRef(), spec.impersonatorSecretRef())
                    .filter(Objects::nonNull)
                    .map(ClusterSpec.SecretReference::key)
                    .filter(List.of(objects.hubSecret(), objects.hubImpersonatorSecret())::contains)
                    .findFirst()
                    .map(secret -> "its Secret " + secret + " is in use by cluster " + name);
        }
        if (other.metadata().terminating()) {
            return Optional.of("a cluster of that name is still being removed");
        }
        String known = RegistrationObjects.idOf(other);
        boolean same =
                known.isEmpty() ? !other.pushed() || spec.apiEndpoint().equals(request.endpoint()) : known.equals(id);
        return same || rebuilt
                ? Optional.empty()
                : Optional.of("the name belongs to another cluster"
                        + (spec.apiEndpoint().isEmpty() ? "" : ", at " + spec.apiEndpoint())
                        + "; if this one replaces it, pass --rebuilt");
    }

    private Request clusterWrite(String id, boolean fresh) {
        ObjectNode cluster = request.cluster(id)
                .put("apiVersion", Kinds.CLUSTER.gvk().apiVersion())
                .put("kind", Kinds.CLUSTER.gvk().kind());
        return fresh
                ? Request.of(Verb.POST, Kinds.CLUSTER, Key.clusterScoped(""), Json.dropNulls(cluster))
                : Request.of(Verb.PATCH, Kinds.CLUSTER, Key.clusterScoped(request.name()), cluster);
    }

    /** An earlier removal may still be deleting the namespace. */
    private void ensureNamespace(ApiServer server) throws InterruptedException {
        ObjectNode namespace = RegistrationObjects.labelled(RegistrationObjects.NAMESPACE);
        if (!RegistrationWait.until(
                PATIENCE,
                () -> !ensure(server, Kinds.NAMESPACE, namespace)
                        .path("metadata")
                        .has("deletionTimestamp"))) {
            throw refusal("the namespace " + Names.CLUSTER_NAMESPACE + " is still being deleted");
        }
    }

    /** An account's token, in base64. Deleting the account's Secret revokes it, whichever sort it is. */
    private String tokenData(Key account) throws InterruptedException {
        ensure(member, RegistrationObjects.ACCOUNT, RegistrationObjects.labelled(account));
        if (!lifetime.isZero()) {
            ObjectNode secret = ensure(member, Kinds.SECRET, RegistrationObjects.labelled(account));
            if (!RegistrationObjects.isTokenSecret(secret)) {
                return MemberToken.issue(
                        member, account, secret.at("/metadata/uid").asString(), lifetime);
            }
        }
        return lastingTokenData(account);
    }

    /** The member deletes a Secret left from an earlier account, so it is made anew. */
    private String lastingTokenData(Key account) throws InterruptedException {
        member.get(Kinds.SECRET, account)
                .filter(secret -> !RegistrationObjects.isTokenSecret(secret))
                .ifPresent(secret -> member.delete(
                        Kinds.SECRET, account, secret.at("/metadata/uid").asString()));
        return RegistrationWait.forAnswer(
                        PATIENCE,
                        () -> ensure(member, Kinds.SECRET, RegistrationObjects.tokenSecret(account))
                                .at("/data/token")
                                .stringValueOpt())
                .orElseThrow(() -> refusal("the member issued no token for the ServiceAccount " + account
                        + "; is its serviceaccount-token controller running?"));
    }

    private static ObjectNode hubSecret(Key key, String tokenData) {
        ObjectNode secret = RegistrationObjects.labelled(key);
        secret.putObject("data").put("token", tokenData);
        return secret;
    }

    private static ObjectNode ensure(ApiServer server, ResourceType type, ObjectNode object) {
        return server.get(type, ObjectId.of(object).key()).orElseGet(() -> create(server, type, object));
    }

    /** Another member's registration may create a shared object at the same moment. */
    private static ObjectNode create(ApiServer server, ResourceType type, ObjectNode object) {
        try {
            return server.create(type, object);
        } catch (ApiException failure) {
            if (!failure.conflict()) {
                throw failure;
            }
            return server.get(type, ObjectId.of(object).key()).orElseThrow(() -> failure);
        }
    }

    /** Replaces whatever is there, since a leftover may hold an old token, or an owner that is gone. */
    private static void put(ApiServer server, ResourceType type, ObjectNode object) {
        try {
            server.replace(type, object);
        } catch (ApiException failure) {
            if (!failure.notFound()) {
                throw failure;
            }
            server.create(type, object);
        }
    }

    private IllegalStateException refusal(String why) {
        return new IllegalStateException("cannot join " + request.name() + ": " + why);
    }
}
