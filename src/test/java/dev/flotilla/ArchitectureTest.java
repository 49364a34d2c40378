package dev.flotilla;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.fate.Situations;
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.GuardedApiServer;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Templates;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.flotilla");

    /** What each package may use beside {@code api}. Those at the top, which only put the rest together, may use any. */
    private static final Map<String, String> ARROWS = Map.ofEntries(
            Map.entry("api", ""),
            Map.entry("matching", ""),
            Map.entry("kube", ""),
            Map.entry("crd", ""),
            Map.entry("interpreter", "kube"),
            Map.entry("room", "kube matching interpreter fate"),
            Map.entry("scheduler", "kube matching fate room"),
            Map.entry("fate", "kube matching interpreter"),
            Map.entry("detector", "kube matching interpreter scheduler fate"),
            Map.entry("drift", "kube"),
            Map.entry("brake", "kube matching fate"),
            Map.entry("render", "kube matching interpreter fate drift brake room"),
            Map.entry("enrolment", "kube crd"),
            Map.entry("member", "kube matching interpreter fate brake enrolment room recovery"),
            Map.entry("recovery", "kube"),
            Map.entry("delivery", "kube interpreter fate drift member recovery"),
            Map.entry("clearance", "kube fate detector brake"),
            Map.entry("push", "kube fate member delivery clearance"),
            Map.entry("pull", "kube fate member delivery clearance brake"),
            Map.entry("agent", "kube fate member delivery"),
            Map.entry("status", "kube matching interpreter fate"),
            Map.entry("feature", "kube matching interpreter scheduler fate render member brake room"),
            Map.entry("state", "kube interpreter scheduler fate detector render feature brake"),
            Map.entry("plan", "kube matching interpreter scheduler fate detector render feature brake room state"),
            Map.entry("migrate", "kube crd matching fate render plan feature"),
            Map.entry("gateway", "kube member"),
            Map.entry("sandbox", "kube member"),
            Map.entry("bench", "kube"));

    private static final Set<String> TOP = Set.of("server", "admin", "cli");

    @Test
    void packagesFollowThePipeline() {
        var violations = new TreeSet<String>();
        for (JavaClass type : CODE) {
            String from = packageOf(type);
            if (!TOP.contains(from)) {
                assertThat(ARROWS).containsKey(from);
                List<String> allowed = List.of(("api " + from + " " + ARROWS.get(from)).split(" ", -1));
                type.getDirectDependenciesFromSelf().stream()
                        .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                        .filter(used ->
                                used.getName().startsWith("dev.flotilla.") && !allowed.contains(packageOf(used)))
                        .forEach(used -> violations.add(type.getName() + " uses " + used.getName()));
            }
        }
        assertThat(violations).isEmpty();
    }

    @Test
    void thereAreNoCycles() {
        slices().matching("dev.flotilla.(*)..").should().beFreeOfCycles().check(CODE);
        for (String parent : List.of("kube", "admin")) {
            slices().matching("dev.flotilla." + parent + ".(*)..")
                    .should()
                    .beFreeOfCycles()
                    .check(CODE);
        }
        slices().matching("dev.flotilla.feature.(*)..")
                .should()
                .notDependOnEachOther()
                .check(CODE);
    }

    @Test
    void aMembersAgentReadsNoBindingPolicyOrTemplate() {
        noClasses()
                .that()
                .resideInAnyPackage("..delivery..", "..agent..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Bindings.class, Binding.class, Policy.class, Templates.class, Situations.class)
                .check(CODE);
    }

    @Test
    void onlyOnePlaceDecidesThatACopyGoes() {

        noClasses()
                .that()
                .doNotBelongToAnyOf(Fates.class)
                .should()
                .callConstructor(Fate.Delete.class, Fate.Cause.class, boolean.class)
                .check(CODE);
    }

    @Test
    void noInformerEscapesTheRegistry() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(InformerRegistry.class)
                .should()
                .callConstructorWhere(target(owner(name(Informer.class.getName()))))
                .check(CODE);
        noClasses()
                .that()
                .doNotBelongToAnyOf(InformerRegistry.class, GuardedApiServer.class)
                .should()
                .callMethodWhere(
                        target(name("follow")).and(target(owner(JavaClass.Predicates.assignableTo(ApiServer.class)))))
                .check(CODE);
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.(SharedInformerFeed|Item)(\\$.*)?")
                .should()
                .dependOnClassesThat(nameMatching(
                        "io\\.fabric8\\.kubernetes\\.client\\.(KubernetesClient(Builder)?|informers\\..*)"))
                .check(CODE);
    }

    @Test
    void theControlPlaneHasOneRegistry() {
        // The sandbox's nodes and the benchmark are clients, with registries of their own.
        noClasses()
                .that()
                .resideOutsideOfPackages("..sandbox..", "..bench..")
                .should()
                .callConstructor(InformerRegistry.class)
                .check(CODE);
    }

    @Test
    void theStagesKnowNoSpringContext() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..server..", "..admin..", "..cli..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.springframework.context..", "org.springframework.beans..", "org.springframework.boot")
                .check(CODE);
    }

    private static String packageOf(JavaClass type) {
        return type.getPackageName().split("\\.", -1)[2];
    }
}
