package dev.flotilla.simulation;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What people do to the hub and to the members. Few names are used, so that their edits collide. */
final class Users {

    private final World world;
    private final Dice dice;
    private final MemoryServer hub;
    private final String namespace;
    private final List<ObjectId> templates;
    private final List<Key> policies;
    private final PolicyDice policyDice;
    private final List<String> configs;
    private int edition;

    /** @param recovers whether the members' copies turn healthy by themselves */
    Users(World world, boolean recovers) {
        this.world = world;
        this.dice = world.dice;
        this.hub = new MemoryServer(world.hub);

        this.namespace = dice.percent(35) ? "shop" : "default";
        ObjectId web = ObjectId.of(Kinds.DEPLOYMENT.gvk(), new Key(namespace, "web"));
        ObjectId config = ObjectId.of(Manifests.CONFIG_MAP.gvk(), new Key(namespace, "config"));
        this.templates = dice.pick(List.of(
                List.of(web),
                List.of(web, config),
                List.of(web, config, ObjectId.of(Kinds.CLAIM.gvk(), new Key(namespace, Manifests.CLAIM))),
                List.of(web, config, ObjectId.of(Manifests.CONFIG_MAP.gvk(), new Key(namespace, "other"))),
                List.of(web, config, ObjectId.of(Kinds.DEPLOYMENT.gvk(), new Key(namespace, "api"))),
                List.of(web, config, ObjectId.of(Manifests.CLUSTER_ROLE.gvk(), Key.clusterScoped("reader"))),
                List.of(
                        ObjectId.of(Kinds.CRD.gvk(), Manifests.DEFINITION),
                        ObjectId.of(Manifests.WIDGET.gvk(), new Key(namespace, "thing")))));
        this.configs = List.of("config", "config", templates.size() > 2 ? "other" : "config", "");
        this.policyDice = new PolicyDice(dice, templates, recovers);
        this.policies = List.of(new Key(namespace, "first"), new Key(namespace, "second"), Key.clusterScoped("wide"));
    }

    void setUp() {
        World.CLUSTERS.subList(0, dice.percent(70) ? 2 : 3).forEach(this::join);
        createNamespace();
        templates.forEach(this::writeTemplate);
        writePolicy(dice.pick(policies));
        if (templates.get(0).gvk().equals(Kinds.CRD.gvk())) {
            writePolicy(Key.clusterScoped("wide"));
        }
    }

    /** Every kind of edit. Those that are listed more than once happen more often. */
    List<Runnable> edits() {
        return List.of(
                this::editTemplate,
                this::editTemplate,
                this::editPolicy,
                this::editPolicy,
                this::deleteTemplate,
                () -> deleteAny(dice.percent(70) ? Kinds.POLICY : Kinds.CLUSTER_POLICY),
                this::editOverride,
                this::relabelCluster,
                this::toggleTaint,
                this::joinOrRemoveCluster,
                this::deleteOrCreateNamespace,
                () -> deleteAny(Kinds.WORK),
                () -> deleteAny(dice.percent(80) ? Kinds.BINDING : Kinds.CLUSTER_BINDING),
                this::drift,
                this::createMembersOwn,
                this::reportStatus);
    }

    void editTemplate() {
        writeTemplate(dice.pick(templates));
    }

    void editPolicy() {
        Key key = dice.any(Intent.policies(world.hub))
                .filter(existing -> dice.percent(60))
                .map(Trees::key)
                .orElseGet(() -> dice.pick(policies));
        writePolicy(key);
    }

    private void writeTemplate(ObjectId id) {
        ResourceType type = Manifests.typeOf(Json.tree(id));
        String team = dice.percent(75) ? "red" : "blue";
        String config = dice.pick(configs);
        ObjectNode template = Manifests.template(type, id.key(), team, ++edition, dice.below(5), config);
        if (type.equals(Kinds.DEPLOYMENT)
                && templates.stream().anyMatch(each -> each.name().equals(Manifests.CLAIM))) {
            Manifests.mountClaim(template);
        }
        apply(type, template);
    }

    private void deleteTemplate() {
        ObjectId id = anyButDefinition();
        delete(world.hub, Manifests.typeOf(Json.tree(id)), id.key());
        if (dice.percent(50)) {
            writeTemplate(id);
        }
    }

    private void writePolicy(Key key) {
        apply(key.namespaced() ? Kinds.POLICY : Kinds.CLUSTER_POLICY, policyDice.policy(key));
    }

    /** Edits a policy, and returns what takes the edit back. */
    Runnable editPolicyForAWhile() {
        return dice.any(Intent.policies(world.hub))
                .<Runnable>map(earlier -> {
                    Key key = Trees.key(earlier);
                    writePolicy(key);
                    ObjectNode reversal = Manifests.named(key).set("spec", earlier.get("spec"));
                    return () -> apply(key.namespaced() ? Kinds.POLICY : Kinds.CLUSTER_POLICY, reversal);
                })
                .orElse(() -> {});
    }

    boolean askForFailover() {
        return policyDice.failsOver();
    }

    /** Makes the copies in one member unhealthy until the faults stop, and returns its name. */
    String breakAMember() {
        ObjectStore member = dice.any(world.members.values().stream()
                        .filter(each -> !each.all(Kinds.DEPLOYMENT).isEmpty())
                        .toList())
                .orElse(world.members.get(World.CLUSTERS.get(0)));
        world.note(() -> "nothing is ready in " + member.name());
        world.stalled.add(member.name());
        member.all(Kinds.DEPLOYMENT).forEach(deployment -> Manifests.report(new MemoryServer(member), deployment, 0));
        return member.name();
    }

    /** After a restore, members may hold copies of which the hub knows nothing. Their administrators clear them. */
    void clearStrays() {
        world.members.forEach((name, member) -> {
            Set<String> known = world.hub.all(Kinds.WORK).stream()
                    .filter(work -> Intent.clusterOf(work).equals(name))
                    .map(work -> Intent.templateUid(Intent.manifestOf(work)))
                    .collect(Collectors.toSet());
            for (ResourceType type : Manifests.SERVED) {
                member.all(type).stream()
                        .filter(copy -> Intent.isCopy(copy) && !known.contains(Intent.templateUid(copy)))
                        .forEach(copy -> delete(member, type, Trees.key(copy)));
            }
        });
    }

    /** Each override sets an annotation of its own name, on one cluster or one tier. */
    private void editOverride() {
        Key key = dice.percent(60) ? new Key(namespace, "tuning") : Key.clusterScoped("branding");
        ResourceType type = key.namespaced() ? Kinds.OVERRIDE : Kinds.CLUSTER_OVERRIDE;
        if (world.hub.find(type, key) != null && dice.percent(40)) {
            delete(world.hub, type, key);
            return;
        }
        ObjectNode override = Manifests.named(key);
        override.withArray("/spec/resourceSelectors").add(policyDice.selector(templates.get(0), false));
        ObjectNode rule = override.withArray("/spec/overrideRules").addObject();
        if (dice.percent(50)) {
            rule.withObject("/targetCluster/labelSelector/matchLabels").put("tier", dice.pick(PolicyDice.TIERS));
        } else {
            rule.withArray("/targetCluster/clusterNames").add(dice.pick(World.CLUSTERS));
        }
        rule.withArray("/overriders/annotationsOverrider")
                .addObject()
                .put("operator", "add")
                .putObject("value")
                .put(key.name(), "value-" + ++edition);
        if (dice.percent(25)) {
            rule.withArray("/overriders/plaintext")
                    .addObject()
                    .put("operator", "remove")
                    .put("path", "/missing");
        }
        apply(type, override);
    }

    private void relabelCluster() {
        change(
                world.hub,
                Kinds.CLUSTER,
                cluster -> cluster.withObject("/metadata/labels")
                        .put("tier", Trees.label(cluster, "tier").equals("gold") ? "silver" : "gold"));
    }

    private void toggleTaint() {
        change(world.hub, Kinds.CLUSTER, cluster -> {
            ArrayNode taints = cluster.withArray("/spec/taints");
            int index = Trees.each(taints, "key").indexOf("drain");
            if (index >= 0) {
                taints.remove(index);
            } else {
                taints.addObject().put("key", "drain").put("effect", "NoExecute");
            }
        });
    }

    private void joinOrRemoveCluster() {
        String name = dice.pick(World.CLUSTERS);
        if (world.hub.find(Kinds.CLUSTER, Key.clusterScoped(name)) == null) {
            join(name);
        } else {
            delete(world.hub, Kinds.CLUSTER, Key.clusterScoped(name));
        }
    }

    /** A member that was removed while it was down still has its copies, which its administrator clears first. */
    private void join(String name) {
        ObjectStore member = world.members.get(name);
        for (ResourceType type : Manifests.SERVED) {
            member.all(type).stream().filter(Intent::isCopy).forEach(copy -> delete(member, type, Trees.key(copy)));
        }
        apply(Kinds.CLUSTER, Manifests.cluster(name, dice.pick(PolicyDice.TIERS)));
    }

    private void deleteOrCreateNamespace() {
        if (!createNamespace() && !namespace.equals("default")) {
            delete(world.hub, Kinds.NAMESPACE, Key.clusterScoped(namespace));
        }
    }

    private boolean createNamespace() {
        boolean missing = world.hub.find(Kinds.NAMESPACE, Key.clusterScoped(namespace)) == null;
        if (missing) {
            apply(Kinds.NAMESPACE, Manifests.named(Key.clusterScoped(namespace)));
        }
        return missing;
    }

    /** Nobody but the control plane deletes a CRD, so that every loss with one is its doing. */
    private ObjectId anyButDefinition() {
        return dice.pick(templates.stream()
                .filter(id -> !id.gvk().equals(Kinds.CRD.gvk()))
                .toList());
    }

    private void drift() {
        ObjectStore member = world.members.get(dice.pick(World.CLUSTERS));
        ResourceType type = Manifests.typeOf(Json.tree(anyButDefinition()));
        switch (dice.below(4)) {
            case 0 -> dice.any(member.all(type)).ifPresent(object -> delete(member, type, Trees.key(object)));
            case 1 ->
                change(
                        member,
                        type,
                        object -> object.withObject("/metadata/labels").remove(Labels.MANAGED));
            case 2 ->
                change(
                        member,
                        Kinds.DEPLOYMENT,
                        object -> object.withObject("/spec").put("replicas", 9));
            default ->
                change(
                        member,
                        type,
                        object -> object.withObject("/metadata/annotations").put(Manifests.EDITION, "drifted"));
        }
    }

    /** Takes a template's name in a member, if need be by deleting the copy first. */
    private void createMembersOwn() {
        ObjectStore member = world.members.get(dice.pick(World.CLUSTERS));
        ObjectId template = anyButDefinition();
        ObjectId id = dice.percent(30) ? ObjectId.of(template.gvk(), new Key(template.namespace(), "local")) : template;
        ResourceType type = Manifests.typeOf(Json.tree(id));
        delete(member, type, id.key());
        attempt(() -> member.name() + " creates its own " + id, () -> {
            ObjectNode own = Manifests.template(type, id.key(), "local", 0, 1, "");
            world.membersOwn.add(Trees.uid(new MemoryServer(member).create(type, own)));
        });
    }

    private void reportStatus() {
        ObjectStore member = world.members.get(dice.pick(World.CLUSTERS));
        dice.any(member.all(Kinds.DEPLOYMENT)).ifPresent(deployment -> {
            int ready = dice.below(deployment.at("/spec/replicas").asInt() + 1);
            attempt(
                    () -> member.name() + " has " + ready + " ready of " + Trees.key(deployment),
                    () -> Manifests.report(new MemoryServer(member), deployment, ready));
        });
    }

    /** Like kubectl apply: the marks of others stay. */
    private void apply(ResourceType type, ObjectNode object) {
        ObjectNode stored = world.hub.find(type, Trees.key(object));
        attempt(() -> "applies " + type.plural() + " " + object, () -> {
            if (stored == null) {
                hub.create(type, object);
                return;
            }
            ObjectNode metadata = (ObjectNode) stored.get("metadata").deepCopy();
            for (String marks : List.of("labels", "annotations")) {
                metadata.withObjectProperty(marks).setAll(object.withObject("/metadata/" + marks));
            }
            hub.replace(type, object.set("metadata", metadata));
        });
    }

    private void change(ObjectStore store, ResourceType type, Consumer<ObjectNode> edit) {
        dice.any(store.all(type)).map(ObjectNode::deepCopy).ifPresent(object -> {
            world.meddledWith.add(store.name());
            edit.accept(object);
            attempt(
                    () -> "edits in " + store.name() + " " + type.plural() + " " + Trees.key(object) + " "
                            + object.at("/metadata/labels") + " " + object.path("spec"),
                    () -> new MemoryServer(store).replace(type, object));
        });
    }

    private void deleteAny(ResourceType type) {
        dice.any(world.hub.all(type)).ifPresent(object -> delete(world.hub, type, Trees.key(object)));
    }

    private void delete(ObjectStore store, ResourceType type, Key key) {
        world.meddledWith.add(store.name());
        attempt(
                () -> "deletes from " + store.name() + " " + type.plural() + " " + key,
                () -> new MemoryServer(store).delete(type, key, ""));
    }

    private void attempt(Supplier<String> description, Runnable write) {
        world.note(() -> "USER " + description.get());
        try {
            write.run();
        } catch (ApiException refusal) {
            // As when the namespace has gone.
            world.note(() -> "USER is refused: " + refusal.getMessage());
        }
    }
}
