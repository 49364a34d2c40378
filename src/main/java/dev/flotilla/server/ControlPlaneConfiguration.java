package dev.flotilla.server;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.brake.Brake;
import dev.flotilla.brake.BrakeController;
import dev.flotilla.clearance.HubClearance;
import dev.flotilla.detector.Claims;
import dev.flotilla.detector.Detector;
import dev.flotilla.detector.PolicyController;
import dev.flotilla.detector.WaitingList;
import dev.flotilla.enrolment.EnrolmentController;
import dev.flotilla.fate.Situations;
import dev.flotilla.feature.autoscaling.AutoscalingController;
import dev.flotilla.feature.cron.CronController;
import dev.flotilla.feature.failback.FailbackController;
import dev.flotilla.feature.failback.TaintHistoryController;
import dev.flotilla.feature.failover.EvictionController;
import dev.flotilla.feature.failover.FailoverSettings;
import dev.flotilla.feature.failover.RebalancerController;
import dev.flotilla.feature.failover.TaintPolicyController;
import dev.flotilla.feature.hpa.HpaController;
import dev.flotilla.feature.hpa.HpaSettings;
import dev.flotilla.feature.hpa.Readings;
import dev.flotilla.feature.quota.QuotaController;
import dev.flotilla.feature.quota.Quotas;
import dev.flotilla.feature.remedy.RemedyController;
import dev.flotilla.feature.rollout.Inbox;
import dev.flotilla.feature.rollout.RolloutController;
import dev.flotilla.feature.rollout.Rollouts;
import dev.flotilla.feature.services.ConsumerWorks;
import dev.flotilla.feature.services.ExportController;
import dev.flotilla.feature.services.ImportController;
import dev.flotilla.feature.services.KarmadaCollectors;
import dev.flotilla.feature.services.MultiClusterServiceController;
import dev.flotilla.feature.services.Providers;
import dev.flotilla.feature.services.SliceWatches;
import dev.flotilla.feature.unsupported.UnsupportedController;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.HubConversions;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.member.ClusterController;
import dev.flotilla.pull.ClearanceDesk;
import dev.flotilla.pull.EventRelay;
import dev.flotilla.pull.ForeignDeletions;
import dev.flotilla.pull.ForeignReports;
import dev.flotilla.pull.LeaseMonitor;
import dev.flotilla.push.PushMode;
import dev.flotilla.push.TokenRenewal;
import dev.flotilla.render.BindingController;
import dev.flotilla.render.Governors;
import dev.flotilla.render.NamespaceController;
import dev.flotilla.render.NamespaceWorks;
import dev.flotilla.render.OverriddenDemands;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.WorkRetirer;
import dev.flotilla.room.Demands;
import dev.flotilla.room.Rooms;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.scheduler.Scheduler;
import dev.flotilla.scheduler.SchedulerGate;
import dev.flotilla.state.WorkloadStates;
import dev.flotilla.status.StatusController;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Every controller of the hub. A new one is listed here, and gets what it uses through its constructor. */
@Configuration(proxyBeanMethods = false)
@Import({
    DeliveryConfiguration.class,
    Templates.class,
    Bindings.class,
    HubConversions.class,
    Situations.class,
    Claims.class,
    Brake.class,
    WorkRetirer.class,
    NamespaceWorks.class,
    WaitingList.class,
    WorkloadStates.class,
    Rooms.class,
    // The pipeline.
    Detector.class,
    PolicyController.class,
    Scheduler.class,
    BindingController.class,
    NamespaceController.class,
    ClusterController.class,
    PushMode.class,
    TokenRenewal.class,
    HubClearance.class,
    BrakeController.class,
    StatusController.class,
    // Pull members.
    LeaseMonitor.class,
    ClearanceDesk.class,
    EventRelay.class,
    ForeignDeletions.class,
    ForeignReports.class,
    // Optional features.
    Rollouts.class,
    Inbox.class,
    RolloutController.class,
    EvictionController.class,
    TaintPolicyController.class,
    RebalancerController.class,
    TaintHistoryController.class,
    FailbackController.class,
    Quotas.class,
    QuotaController.class,
    CronController.class,
    Readings.class,
    HpaController.class,
    SliceWatches.class,
    Providers.class,
    ConsumerWorks.class,
    MultiClusterServiceController.class,
    ExportController.class,
    ImportController.class,
    KarmadaCollectors.class,
    AutoscalingController.class,
    RemedyController.class,
    EnrolmentController.class,
    UnsupportedController.class
})
public final class ControlPlaneConfiguration {
    @Bean
    Scope scope(FlotillaProperties properties) {
        return properties.scope();
    }

    @Bean
    Interpreters.ServiceLookup services(Templates templates) {
        return templates::service;
    }

    @Bean
    ConfigManager.KindsInUse kindsInUse(Templates templates) {
        return () ->
                templates.kinds().stream().map(served -> served.type().gvk()).toList();
    }

    @Bean
    Store<Policy> policies(ApiServer hub, InformerRegistry registry) {
        return new Store<>(hub, registry, Policy.class, Kinds.POLICY, Kinds.CLUSTER_POLICY);
    }

    @Bean
    Store<OverridePolicy> overrides(ApiServer hub, InformerRegistry registry) {
        return new Store<>(hub, registry, OverridePolicy.class, Kinds.OVERRIDE, Kinds.CLUSTER_OVERRIDE);
    }

    @Bean
    OverrideIndex overrideIndex(Store<OverridePolicy> overrides) {
        return OverrideIndex.of(overrides);
    }

    @Bean
    Governors<DriftPolicy> driftPolicies(ApiServer hub, InformerRegistry registry, Templates templates) {
        return new Governors<>(
                hub, registry, templates, DriftPolicy.class, Kinds.DRIFT_POLICY, Kinds.CLUSTER_DRIFT_POLICY);
    }

    @Bean
    Governors<RebalancePolicy> rebalancePolicies(ApiServer hub, InformerRegistry registry, Templates templates) {
        return new Governors<>(
                hub,
                registry,
                templates,
                RebalancePolicy.class,
                Kinds.REBALANCE_POLICY,
                Kinds.CLUSTER_REBALANCE_POLICY);
    }

    @Bean
    FailbackController.Settings failbackSettings(FlotillaProperties properties) {
        return new FailbackController.Settings(properties.failover().pace());
    }

    @Bean
    Demands demands(Templates templates, OverrideIndex overrides, Interpreter interpreter) {
        return new OverriddenDemands(templates::peek, overrides, interpreter);
    }

    @Bean
    HpaSettings hpaSettings(FlotillaProperties properties) {
        return new HpaSettings(properties.horizontalPodAutoscalerSyncPeriod());
    }

    @Bean
    Placer placer(FlotillaProperties properties) {
        return new Placer(properties.enableEmptyWorkloadPropagation());
    }

    @Bean
    SchedulerGate quotaGate(Quotas quotas) {
        return quotas.gate();
    }

    @Bean
    FailoverSettings failoverSettings(FlotillaProperties properties) {
        return properties.failover();
    }
}
