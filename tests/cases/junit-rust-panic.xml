<testsuite name="shop"><testcase name="till::beeps" classname="shop"><failure type="test failure">thread 'till::beeps' (71) panicked at src/till.rs:4:9:
called `Option::unwrap()` on a `None` value
stack backtrace:
   0: core::panicking::panic</failure></testcase></testsuite>
