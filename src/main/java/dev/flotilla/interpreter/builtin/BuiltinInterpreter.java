package dev.flotilla.interpreter.builtin;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Replicas;
import dev.flotilla.interpreter.Source;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Answers for Kubernetes' own kinds, and gives the default answers for every other kind. */
public final class BuiltinInterpreter implements Interpreter {
    /** Raise the revision when a rule's answers change, so that existing workloads are evaluated again. */
    private static final Optional<Source> SOURCE = Optional.of(new Source(Source.Origin.BUILT_IN, "", "1"));

    private static final Rules NONE = new Rules();
    private static final Map<Gvk, Rules> KINDS = Map.ofEntries(
            kind("apps/v1", "Deployment", Workloads.deployment()),
            kind("apps/v1", "StatefulSet", Workloads.statefulSet()),
            kind("apps/v1", "ReplicaSet", Workloads.replicaSet()),
            kind("apps/v1", "DaemonSet", Workloads.daemonSet()),
            kind("autoscaling/v2", "HorizontalPodAutoscaler", Workloads.autoscaler()),
            kind("policy/v1", "PodDisruptionBudget", Workloads.disruptionBudget()),
            kind("batch/v1", "Job", Jobs.job()),
            kind("batch/v1", "CronJob", Jobs.cronJob()),
            kind("v1", "Pod", BarePods.pod()),
            kind("v1", "Service", Networking.service()),
            kind("networking.k8s.io/v1", "Ingress", Networking.ingress()),
            kind("multicluster.x-k8s.io/v1alpha1", "ServiceImport", Networking.serviceImport()),
            kind("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", Injections.webhooks()),
            kind("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", Injections.webhooks()),
            kind(
                    "apiextensions.k8s.io/v1",
                    "CustomResourceDefinition",
                    Injections.at("/spec/conversion/webhook/clientConfig")),
            kind("apiregistration.k8s.io/v1", "APIService", Injections.at("/spec")),
            kind("v1", "PersistentVolume", Storage.volume()),
            kind("v1", "PersistentVolumeClaim", Storage.claim()),
            kind("v1", "ServiceAccount", Accounts.serviceAccount()));

    private static Map.Entry<Gvk, Rules> kind(String apiVersion, String kind, Rules rules) {
        return Map.entry(new Gvk(apiVersion, kind), rules);
    }

    private static Rules rules(ObjectNode object) {
        return KINDS.getOrDefault(Gvk.of(object), NONE);
    }

    @Override
    public Optional<Source> source(Gvk kind, Operation operation) {
        return KINDS.getOrDefault(kind, NONE).defines(operation) ? SOURCE : Optional.empty();
    }

    @Override
    public Optional<Replicas> replicas(ObjectNode template) {
        return Optional.ofNullable(rules(template).replicas).map(rule -> rule.apply(template));
    }

    @Override
    public List<Component> components(ObjectNode template) {
        return List.of();
    }

    @Override
    public ObjectNode reviseReplicas(ObjectNode template, int replicas) {
        var rule = rules(template).revision;
        return rule == null ? template : rule.apply(template, replicas);
    }

    @Override
    public ObjectNode retain(ObjectNode desired, ObjectNode observed) {
        var rule = rules(desired).retention;
        if (rule == null) {
            return desired;
        }
        ObjectNode retained = desired.deepCopy();
        rule.apply(retained, observed);
        return retained;
    }

    @Override
    public Optional<ObjectNode> reflectStatus(ObjectNode copy) {
        if (!(copy.path("status") instanceof ObjectNode status)) {
            return Optional.empty();
        }
        var rule = rules(copy).reflection;
        return rule == null ? Optional.of(status.deepCopy()) : rule.apply(copy);
    }

    @Override
    public ObjectNode aggregateStatus(ObjectNode template, List<MemberStatus> members) {
        var rule = rules(template).aggregation;
        if (rule == null) {
            return template;
        }
        ObjectNode aggregated = template.deepCopy();
        List<Report> reports = members.stream().map(Report::of).toList();
        rule.apply(aggregated.withObjectProperty("status"), template, reports);
        return aggregated;
    }

    @Override
    public boolean healthy(ObjectNode copy) {
        var rule = rules(copy).health;
        return rule == null ? StandardConditions.healthy(copy) : rule.test(copy);
    }

    @Override
    public List<ResourceSelector> dependencies(ObjectNode template) {
        var rule = rules(template).dependencies;
        return rule == null ? List.of() : rule.apply(template);
    }
}
