package dev.flotilla.api.core;

import static dev.flotilla.api.core.ResourceType.clusterScoped;
import static dev.flotilla.api.core.ResourceType.namespaced;

import java.util.List;
import java.util.stream.Stream;

/** The kinds that Flotilla knows without discovery. */
public final class Kinds {
    private static final String POLICY_API = "policy.karmada.io/v1alpha1";
    private static final String SERVICES_API = "multicluster.x-k8s.io/v1alpha1";
    private static final String OWN_API = "flotilla.dev/v1alpha1";
    private static final String CONFIG_API = "config.karmada.io/v1alpha1";
    private static final String BINDING_API = "work.karmada.io/v1alpha2";
    private static final String AUTOSCALING_API = "autoscaling.karmada.io/v1alpha1";

    public static final ResourceType CLUSTER = clusterScoped("cluster.karmada.io/v1alpha1", "Cluster", "clusters");
    public static final ResourceType POLICY = namespaced(POLICY_API, "PropagationPolicy", "propagationpolicies");
    public static final ResourceType CLUSTER_POLICY =
            clusterScoped(POLICY_API, "ClusterPropagationPolicy", "clusterpropagationpolicies");
    public static final ResourceType OVERRIDE = namespaced(POLICY_API, "OverridePolicy", "overridepolicies");
    public static final ResourceType CLUSTER_OVERRIDE =
            clusterScoped(POLICY_API, "ClusterOverridePolicy", "clusteroverridepolicies");
    public static final ResourceType TAINT_POLICY =
            clusterScoped(POLICY_API, "ClusterTaintPolicy", "clustertaintpolicies");
    public static final ResourceType QUOTA =
            namespaced(POLICY_API, "FederatedResourceQuota", "federatedresourcequotas");
    public static final ResourceType BINDING = namespaced(BINDING_API, "ResourceBinding", "resourcebindings");
    public static final ResourceType CLUSTER_BINDING =
            clusterScoped(BINDING_API, "ClusterResourceBinding", "clusterresourcebindings");
    public static final ResourceType WORK = namespaced("work.karmada.io/v1alpha1", "Work", "works");
    public static final ResourceType CUSTOMIZATION =
            clusterScoped(CONFIG_API, "ResourceInterpreterCustomization", "resourceinterpretercustomizations");
    public static final ResourceType INTERPRETER_WEBHOOK = clusterScoped(
            CONFIG_API, "ResourceInterpreterWebhookConfiguration", "resourceinterpreterwebhookconfigurations");
    public static final ResourceType REBALANCER =
            clusterScoped("apps.karmada.io/v1alpha1", "WorkloadRebalancer", "workloadrebalancers");
    public static final ResourceType CRON_SCALER = namespaced(AUTOSCALING_API, "CronFederatedHPA", "cronfederatedhpas");
    public static final ResourceType FEDERATED_HPA = namespaced(AUTOSCALING_API, "FederatedHPA", "federatedhpas");
    public static final ResourceType REMEDY = clusterScoped("remedy.karmada.io/v1alpha1", "Remedy", "remedies");

    public static final ResourceType DRIFT_POLICY = namespaced(OWN_API, "DriftPolicy", "driftpolicies");
    public static final ResourceType CLUSTER_DRIFT_POLICY =
            clusterScoped(OWN_API, "ClusterDriftPolicy", "clusterdriftpolicies");

    public static final ResourceType ROLLOUT_POLICY = namespaced(OWN_API, "RolloutPolicy", "rolloutpolicies");
    public static final ResourceType CLUSTER_ROLLOUT_POLICY =
            clusterScoped(OWN_API, "ClusterRolloutPolicy", "clusterrolloutpolicies");
    public static final ResourceType ROLLOUT_RECORD = namespaced(OWN_API, "RolloutRecord", "rolloutrecords");
    public static final ResourceType ROLLOUT_REQUEST = namespaced(OWN_API, "RolloutRequest", "rolloutrequests");
    public static final ResourceType TEMPLATE_REVISION = namespaced(OWN_API, "TemplateRevision", "templaterevisions");
    public static final ResourceType DELETION_BUDGET = clusterScoped(OWN_API, "DeletionBudget", "deletionbudgets");
    public static final ResourceType REBALANCE_POLICY = namespaced(OWN_API, "RebalancePolicy", "rebalancepolicies");
    public static final ResourceType CLUSTER_REBALANCE_POLICY =
            clusterScoped(OWN_API, "ClusterRebalancePolicy", "clusterrebalancepolicies");

    public static final ResourceType NAMESPACE = clusterScoped("v1", "Namespace", "namespaces");
    public static final ResourceType ADMISSION_POLICY = clusterScoped(
            "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies");
    public static final ResourceType ADMISSION_BINDING = clusterScoped(
            "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings");
    public static final ResourceType CLUSTER_ROLE =
            clusterScoped("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles");
    public static final ResourceType SECRET = namespaced("v1", "Secret", "secrets");
    public static final ResourceType CLAIM = namespaced("v1", "PersistentVolumeClaim", "persistentvolumeclaims");
    public static final ResourceType SERVICE = namespaced("v1", "Service", "services");
    public static final ResourceType EVENT = namespaced("v1", "Event", "events");
    public static final ResourceType POD = namespaced("v1", "Pod", "pods");
    public static final ResourceType MEMBER_QUERY = namespaced(OWN_API, "MemberQuery", "memberqueries");
    public static final ResourceType MULTI_CLUSTER_SERVICE =
            namespaced("networking.karmada.io/v1alpha1", "MultiClusterService", "multiclusterservices");
    public static final ResourceType SERVICE_EXPORT = namespaced(SERVICES_API, "ServiceExport", "serviceexports");
    public static final ResourceType SERVICE_IMPORT = namespaced(SERVICES_API, "ServiceImport", "serviceimports");
    public static final ResourceType ENDPOINT_SLICE =
            namespaced("discovery.k8s.io/v1", "EndpointSlice", "endpointslices");
    public static final ResourceType RESOURCE_QUOTA = namespaced("v1", "ResourceQuota", "resourcequotas");
    public static final ResourceType NODE = clusterScoped("v1", "Node", "nodes");
    public static final ResourceType JOB = namespaced("batch/v1", "Job", "jobs");
    public static final ResourceType DEPLOYMENT = namespaced("apps/v1", "Deployment", "deployments");
    public static final ResourceType LEASE = namespaced("coordination.k8s.io/v1", "Lease", "leases");
    public static final ResourceType PRIORITY_CLASS =
            clusterScoped("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses");
    public static final ResourceType CRD =
            clusterScoped("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions");
    public static final ResourceType API_SERVICE =
            clusterScoped("apiregistration.k8s.io/v1", "APIService", "apiservices");

    /** The kinds that a pod template can refer to. */
    public static final List<Gvk> POD_DEPENDENCIES = Stream.of(
                    "ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim")
            .map(kind -> new Gvk("v1", kind))
            .toList();

    private Kinds() {}
}
