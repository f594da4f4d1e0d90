def test_open_practice_is_closed_to_a_browser_whose_student_is_taking_an_exam(app, course_fixture, grader):
    course_fixture.publish_assignment('mode = "exam"\ndue = 2027-03-02T12:00:00\nminutes = 30', code="mid")
    student_client, classmate, guest = (
        course_fixture.create_client(course_fixture.s1),
        course_fixture.create_client(course_fixture.s2),
        app.test_client(),
    )
    sheet_url = "/practice/kmeans/easy/1"

    def collect_statuses(client):
        responses = [client.get(url) for url in ("/practice/", sheet_url, f"{sheet_url}/solution")]
        return {response.status_code for response in (*responses, client.post(sheet_url, data={"action": "hint"}))}

    assert collect_statuses(student_client) == {200}
    course_fixture.issue_problem(course_fixture.s1, "mid")
    assert list(map(collect_statuses, (student_client, classmate, guest))) == [{403}, {200}, {200}]
    course_fixture.set_clock("2027-03-01 12:31")
    assert collect_statuses(student_client) == {200}

    grader("roster", "revoke", "dm", "s2")
    assert collect_statuses(classmate) == {200}
