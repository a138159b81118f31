from qcross.cli import options


def show_coverage(
    directory_argument: options.DirectoryArgument = None,
    directory_option: options.DirectoryOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show the public API and the lines of each SDK that a campaign reached."""
    from qcross.report.coverage import summarize_coverage
    from qcross.report.coverage_terminal import print_coverage

    with options.open_results(directory_argument, directory_option) as store:
        coverage = summarize_coverage(store)
    if as_json:
        options.print_json({platform: summary.to_json_data() for platform, summary in coverage.items()})
    else:
        print_coverage(coverage)
