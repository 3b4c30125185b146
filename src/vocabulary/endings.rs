//! The lines with which a harness says how a run ended, but not why.

use crate::pattern::rule;

rules! {
    pub static PASSES = [
        rule("a traced status", "Prow's runner.sh", r"^\+ EXIT_VALUE=0$", "+ EXIT_VALUE=0"),
        rule("a result", "Jenkins", r"^Finished: SUCCESS", "Finished: SUCCESS"),
        rule("a completed build", "Bazel", r"^INFO: Build completed successfully", "INFO: Build completed successfully"),
        rule("a banner", "Gradle, Ant", r"^BUILD SUCCESS", "BUILD SUCCESSFUL in 3s"),
        rule("a build's status", "Travis", r"^Done\. Your build exited with 0", "Done. Your build exited with 0."),
    ];
}

rules! {
    pub static CLOSINGS = [
        rule("a failed target", "make", r"^g?make(\[\d+\])?: \*\*\* .*[^)]$", "make: *** [Makefile:50: test] Error 1"),
        rule("a status", "go run", r"^exit status [1-9]\d*$", "exit status 1"),
        rule(
            "an incomplete build",
            "Bazel",
            r"^(ERROR|FAILED): (Build did NOT|Build failed|Couldn't start)",
            "FAILED: Build did NOT complete successfully",
        ),
        rule("a banner", "Gradle, Ant", r"^BUILD FAIL", "BUILD FAILED in 3s"),
        rule("a result", "Maven", r"^\[INFO\] BUILD FAILURE", "[INFO] BUILD FAILURE"),
        rule(
            "a call tree",
            "Kubernetes' hack scripts",
            r"^!!! (Error in|\[[\d :]+\] +(Call tree|\d+: ))",
            "!!! [0102 10:00:00] Call tree:",
        ),
    ];
}

rules! {
    /// What follows one of these is clean-up, or another step.
    pub static STEP_ENDS = [
        rule("a traced status", "Prow's runner.sh", r"^\+ EXIT_VALUE=[1-9]", "+ EXIT_VALUE=2"),
        rule("a result", "Jenkins", r"^Finished: (FAILURE|ABORTED)", "Finished: FAILURE"),
        rule("a script's status", "Jenkins", r"^ERROR: script returned", "ERROR: script returned exit code 2"),
        rule("a marked build", "Jenkins", r"^Build step .* marked build as failure", "Build step 'Shell' marked build as failure"),
        rule("a step's status", "GitHub Actions", r"^Process completed with exit code", "Process completed with exit code 1."),
        rule("a failed job", "GitLab", r"^ERROR: Job failed", "ERROR: Job failed: exit code 1"),
        rule(
            "a wrapped command",
            "ci-operator",
            r"^error: failed to execute wrapped",
            "error: failed to execute wrapped command: exit status 1",
        ),
        rule(
            "a failed process",
            "Prow's entrypoint",
            r#"^\{"component":"entrypoint".*"Error executing test process""#,
            r#"{"component":"entrypoint","level":"error","msg":"Error executing test process"}"#,
        ),
        rule("a command's status", "Travis", r#"^The command ".*" (failed and )?exited with [1-9]"#, r#"The command "make" exited with 2."#),
        rule("a build's status", "Travis", r"^Done\. Your build exited with [1-9]", "Done. Your build exited with 1."),
    ];
}
