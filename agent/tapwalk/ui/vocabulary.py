"""What common labels mean, in eight languages.

Each list has one line for each of English, Spanish, German, French, Portuguese, Russian, Chinese
and Japanese. The words that the guard forbids are in `drive.guard.harms`.
"""

from tapwalk.ui.text import Phrases

LOADING = Phrases("""
    loading, please wait, loading please wait, one moment, just a moment, connecting, fetching
    cargando, espere por favor
    wird geladen, laden, bitte warten
    chargement, chargement en cours, veuillez patienter
    carregando, a carregar, aguarde
    загрузка, подождите
    加载中, 正在加载, 请稍候, 載入中
    読み込み中, お待ちください
""")

# These labels leave without doing anything. They must match the whole label.
DISMISS = Phrases("""
    cancel, close, no, no thanks, not now, no not now, later, maybe later, dismiss, never mind
    back, go back, navigate up, up, collapse, deny, decline, keep, keep it, keep editing, stay
    cancelar, cerrar, ahora no, no gracias, más tarde, atrás, volver, navegar hacia arriba
    abbrechen, schließen, nein, nein danke, nicht jetzt, später, zurück, nach oben, behalten
    annuler, fermer, non, non merci, pas maintenant, plus tard, retour, revenir en arrière
    fechar, não, agora não, mais tarde, voltar, navegar para cima, manter
    отмена, отменить, закрыть, нет, не сейчас, позже, назад, перейти вверх, оставить
    取消, 关闭, 關閉, 否, 稍后, 以后再说, 返回, 转到上一层级, 向上导航, 收起, 保留
    キャンセル, 閉じる, いいえ, 後で, 戻る, 前に戻る, 上へ移動, やめる
""")

# These words begin a label that declines, such as "Don't delete" or "Keep my account".
REFUSE = Phrases("""
    ^no, ^dont, ^do not, ^keep, ^stay
    ^mantener, ^conservar
    ^nein, ^nicht, ^angemeldet bleiben
    ^non, ^ne pas, ^garder, ^rester
    ^não, ^manter
    ^нет, ^не, ^остаться
    ^不, ^暂不
    しない$
""")

UP = Phrases("""
    navigate up, ^back$, ^go back$, ^up$
    navegar hacia arriba, desplazarse hacia arriba, ^atrás$, ^volver$
    nach oben, ^zurück$
    revenir en arrière, revenir en haut, ^retour$
    navegar para cima, ^voltar$
    перейти вверх, ^назад$
    转到上一层级, 向上导航, ^返回$
    上へ移動, 前に戻る, ^戻る$
""")

# These labels agree to whatever was asked, without saying what that is.
AGREE = Phrases("""
    ok, okay, ^yes, confirm, proceed, sure, accept, agree, i understand, submit, apply, approve
    go ahead, do it, verify
    aceptar, ^sí, confirmar, de acuerdo
    ^ja, bestätigen, akzeptieren, einverstanden
    ^oui, confirmer, valider, daccord, accepter
    ^sim, aceitar, concordo
    ок, ^да, подтвердить, подтверждаю, принять
    确定, 確定, 确认, 確認, ^是$, ^是的, ^好$, ^好的, 同意, 提交
    はい, 実行, 決定, 了解
""")

# These labels go on to the next page.
ONWARD = Phrases("""
    next, continue, skip, start, get started, begin, got it, lets go, done, finish, allow
    siguiente, continuar, omitir, saltar, empezar, comenzar, entendido, listo
    weiter, fortfahren, überspringen, starten, los gehts, verstanden, fertig
    suivant, continuer, passer, ignorer, commencer, compris, terminer, terminé
    próximo, seguinte, avançar, pular, começar, entendi, concluir
    далее, дальше, продолжить, пропустить, начать, понятно, готово
    下一步, 继续, 繼續, 跳过, 开始, 知道了, 完成
    次へ, 続ける, 続行, スキップ, 始める, はじめる, 完了
""")

# These labels submit a form.
SAVE = Phrases("""
    ^save, ^update$, ^guardar, speichern$, ^enregistrer, ^salvar, ^сохранить, ^保存
""")
SUBMIT = Phrases("""
    save, validate, create, add, search, go, send, sign in, log in, login, sign up, register
    guardar, crear, añadir, buscar, enviar, iniciar sesión
    speichern, erstellen, hinzufügen, suchen, senden, anmelden
    enregistrer, créer, ajouter, rechercher, envoyer, se connecter
    salvar, criar, adicionar, pesquisar, entrar
    сохранить, создать, добавить, найти, отправить, войти
    保存, 创建, 添加, 搜索, 发送, 登录
    作成, 追加, 検索, 送信, ログイン
""")

SEARCH = Phrases("""
    search, find, filter, query, q, lookup, buscar, such*, recherch*, pesquis*
    найти, поиск, 搜索, 検索
""")

# These labels open a menu of further screens.
MENU = Phrases("""
    more options, ^more$, menu$, overflow, drawer, navigation$, settings, preferences, ^options$
    más opciones, menú$, ajustes, configuración, panel lateral
    weitere optionen, einstellungen, navigationsleiste
    plus doptions, autres options, paramètres, réglages
    mais opções, configurações, definições
    ещё$, другие параметры, меню, настройки
    更多, 菜单, 侧栏, 抽屉, 设置, 設定
    その他のオプション, メニュー, ドロワー
""")

# These words say that a login was refused.
TURNED_DOWN = Phrases("""
    wrong, incorrect, invalid, failed, try again, locked, not recognized, not recognised, denied
    incorrecto, incorrecta, inválido, inválida, inténtalo de nuevo
    falsch, falsches, falsche, ungültig*, fehlgeschlagen
    incorrecte, invalide, échec, réessayer
    incorreto, incorreta, falhou
    неверн*, неправильн*, ошибка
    错误, 失败, 不正确
    正しくありません, 失敗, 間違
""")

# These words name a page of settings.
PREFERENCES = Phrases("""
    settings, preferences, prefs, ajustes, configuración, einstellungen, paramètres, réglages
    configurações, настройки, 设置, 設定
""")

SETTINGS = Phrases("setting, settings, pref, prefs, preference, preferences, options, menu")

# These words name parts of an app that are told apart by a number.
NUMBERED_PLACES = Phrases("""
    screen, page, level, stage, step, room, world, zone, floor, scene, chapter, section, part, menu
    pantalla, página, nivel, paso, capítulo
    seite, stufe, schritt, kapitel
    écran, niveau, étape, chapitre
    tela, nível, passo, etapa
    экран, страница, уровень, шаг, глава
    关卡, 步骤
    ステージ, レベル, ステップ
""")
