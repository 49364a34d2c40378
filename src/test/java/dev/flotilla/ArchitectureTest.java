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
import dev.flotilla.kube.cache.Informer;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.GuardedApiServer;
import dev.flotilla.kube.hub.Hub;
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
            Map.entry("scheduler", "kube matching"),
            Map.entry("detector", "kube matching interpreter scheduler"),
            Map.entry("render", "kube matching interpreter"),
            Map.entry("member", "kube interpreter"),
            Map.entry("delivery", "kube interpreter member"),
            Map.entry("status", "kube interpreter"),
            Map.entry("failover", "kube matching interpreter scheduler"),
            Map.entry("quota", "kube scheduler"),
            Map.entry("cron", "kube"),
            Map.entry("autoscaling", "kube"),
            Map.entry("remedy", "kube matching"),
            Map.entry("plan", "kube matching interpreter scheduler detector render"),
            Map.entry("unsupported", "kube"),
            Map.entry("migrate", "kube crd matching render plan autoscaling unsupported"),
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
                .doNotBelongToAnyOf(Hub.class)
                .and()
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
